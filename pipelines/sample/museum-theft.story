Thieves stole four paintings from the Quill Museum in a raid that lasted less than five minutes, police said Friday.

Two masked men cut through a skylight at about 3 a.m., lowered themselves into the gallery and escaped on a motorcycle. The alarm did not sound because it was being repaired.

The stolen works are valued at $12 million. Experts say that they are too well known to sell, and that the gang may demand a ransom.

Detectives have questioned the contractors who worked on the alarm. The museum is offering a reward for the paintings' return.

@highlight

Thieves steal four paintings worth $12 million from the Quill Museum

@highlight

Two masked men cut through a skylight and escaped on a motorcycle

@highlight

The museum offers a reward

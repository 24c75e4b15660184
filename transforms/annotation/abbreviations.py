"""English abbreviations, by what their full stop says about the end of a sentence."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# These lead into a name or an example, so no sentence ends with one.
TITLES = _words(
    "Mr. Mrs. Ms. Mx. Messrs. Mme. Mlle. Drs. Prof. Profs. Rev. Revs. Revd. Fr. Msgr. Hon. Rt. "
    "Pres. Gov. Govs. Sen. Sens. Rep. Reps. Amb. Atty. Asst. Adj. Cllr. Ald. Commr. Secy. Treas. "
    "Adm. Gen. Gens. Lt. Lieut. Col. Capt. Cpt. Maj. Sgt. Sgts. Cpl. Pfc. Pvt. Pte. Spc. Cmdr. "
    "Cdr. Comdr. Brig. Ens. Det. Supt. Insp. Ofc. Mt. Ste. Sts. v. vs. e.g. i.e. cf. viz. approx."
)
# These stand inside a sentence or at its end. spaCy knows the months, most states and more.
OTHERS = _words(
    "Dr. St. Sr. Jr. Esq. Ft. Ave. Blvd. Rd. Hwy. Rte. Sq. Bldg. Dept. Dist. Div. Univ. Inst. "
    "Assn. Assoc. Govt. Intl. Natl. Mfg. Cos. Pty. Dep. Exec. Mgr. Tex. Penn. Wisc. Wyo. Vt. "
    "W.Va. Ont. Tues. Thurs. etc. ft. oz. lb. lbs. sq. dept. govt. inc. corp. ltd. jr. sr."
)
# These are abbreviations only before a number.
NUMBERED = _words(
    "No. Nos. no. nos. NO. Vol. vol. Fig. fig. Figs. Art. Sec. Sect. Ch. Chap. Op. Prop. Res. "
    "Apt. Ext. ext. Tel. pp. ca. Rs. jan. feb. aug. sept. oct. nov. dec."
)
# After these, a single letter is a label and its stop is the sentence's: "World War I."
LETTERED = _words(
    "war plan vitamin hepatitis type class grade group category phase part section appendix "
    "exhibit model series serie generation gen malcolm terminal block ward wing letter an"
)
# Names that end in an exclamation mark.
EXCLAIMED = _words("Yahoo Jeopardy Wham Yum E Oklahoma")

"""A BiLSTM that padding cannot affect."""

import torch
from torch import Tensor, nn


class BiLstm(nn.Module):
    """Two LSTMs on padded rows. On a CPU this is much faster than a packed sequence."""

    def __init__(self, inputs: int, size: int) -> None:
        super().__init__()
        self.forwards = nn.LSTM(inputs, size, batch_first=True)
        self.backwards = nn.LSTM(inputs, size, batch_first=True)

    def forward(self, rows: Tensor, lengths: Tensor) -> Tensor:
        """[rows, steps, inputs] gives [rows, steps, 2 * size]. Padding's outputs mean nothing."""
        steps = torch.arange(rows.shape[1], device=rows.device)
        mirrored = torch.where(steps < lengths[:, None], lengths[:, None] - 1 - steps, steps)
        flat = (
            mirrored + len(steps) * torch.arange(len(rows), device=rows.device)[:, None]
        ).ravel()

        def mirror(values: Tensor) -> Tensor:
            return values.flatten(0, 1).index_select(0, flat).view(values.shape)

        return torch.cat([self.forwards(rows)[0], mirror(self.backwards(mirror(rows))[0])], 2)

"""An optimiser for hashed tables, of which a batch touches only a few rows."""

from typing import Any

import torch


class RowAdagrad(torch.optim.Optimizer):
    """Adagrad (Duchi and others, 2011) with one sum of squares for each row of a sparse embedding."""

    FLOOR = 1e-5
    """Added to each row's norm, so that a row met once, where little was wrong, hardly moves."""

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for group in self.param_groups:
            for table in (table for table in group["params"] if table.grad is not None):
                rows, gradients = table.grad._indices()[0], table.grad._values()  # a row may come more than once
                if not self.state[table]:
                    self.state[table]["squares"] = table.new_zeros(len(table))
                squares = self.state[table]["squares"].index_add_(0, rows, gradients.square().mean(1))
                rates = -group["lr"] / (squares.index_select(0, rows).sqrt_() + self.FLOOR)
                if table.shape[1] == 1:  # far quicker in one dimension
                    table.view(-1).index_add_(0, rows, gradients[:, 0] * rates)
                else:
                    table.index_add_(0, rows, gradients * rates[:, None])

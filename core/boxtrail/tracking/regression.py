"""Box regression: a ridge fit from a near miss's features to the offset that mends it."""

import torch
from torch import Tensor


class BoxRegressor:
    def __init__(self, features: Tensor, offsets: Tensor, penalty: float) -> None:
        """Features [N, length] and offsets [N, 4]; solved in the dual, as N is the smaller."""
        features = features.float()
        mean_features, mean_offsets = features.mean(0), offsets.mean(0)
        centred = features - mean_features
        gram = centred @ centred.T
        gram.diagonal().add_(penalty)
        dual = torch.linalg.solve(gram.cpu(), (offsets - mean_offsets).cpu())
        self._weights = centred.T @ dual.to(centred.device)
        self._bias = mean_offsets - mean_features @ self._weights

    def __call__(self, features: Tensor) -> Tensor:
        return torch.addmm(self._bias, features.float(), self._weights)

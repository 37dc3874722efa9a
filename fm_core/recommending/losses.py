"""The pairwise ranking losses. `margin` is a liked item's score minus another item's.

FMRanker's kernels call these very functions, and so can Python.
"""

import math

from fm_core.jit import hot_kernel

WARP_MARGIN = 1.0  # WARP is content once the liked item leads by this much


@hot_kernel
def bpr_loss(margin: float) -> float:
    """-log sigmoid(margin), in a form that cannot overflow (Rendle et al., 2009)."""
    return max(-margin, 0.0) + math.log1p(math.exp(-abs(margin)))


@hot_kernel
def bpr_weight(margin: float) -> float:
    """How hard BPR pulls a pair apart: -d bpr_loss / d margin. The worse the order, the harder."""
    return 1.0 / (1.0 + math.exp(margin))


@hot_kernel
def warp_weight(n_items: int, draws: int) -> float:
    """How hard WARP pulls (Weston et al., 2011), once `draws` draws have found a rival.

    A rival found at once suggests that many items outrank the liked one: about n_items / draws.
    """
    return math.log(1.0 + (n_items - 1) // draws)

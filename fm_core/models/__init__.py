"""Linear, Poly2, FM and FFM: start with `definitions`, then `kernels`."""

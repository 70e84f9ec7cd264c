"""CLAR (Jindal et al., 2020) for any model with linear label heads. It knows nothing of SRL."""

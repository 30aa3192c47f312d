"""Full-waveform inversion in any survey: the misfit, the priors and the descent."""

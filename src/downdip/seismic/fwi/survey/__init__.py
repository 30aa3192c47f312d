"""Full-waveform inversion of any 2-D survey, from a starting map."""

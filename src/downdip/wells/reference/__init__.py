"""What GR to expect at each TVT: the tie-in, calibration and reference logs."""

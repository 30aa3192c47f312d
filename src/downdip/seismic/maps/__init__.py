"""Random velocity maps in the manner of OpenFWI, and their mirror images."""

"""Random velocity maps in the manner of OpenFWI, and data sets made from them."""

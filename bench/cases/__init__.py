"""What is measured: a file for each family, whose cases() yields a work.Case for each row."""

"""Ray Data and Spark, each a thin layer on what `Parser.parse_table` runs."""

"""Ray Data and Spark, each a thin layer on `Parser.parse_table`."""

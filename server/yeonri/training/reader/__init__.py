"""Training the reader on Kiwi's analyses of plain text."""

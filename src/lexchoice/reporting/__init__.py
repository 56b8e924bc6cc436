"""Tables, figures, the PDF, and the run that produces them."""

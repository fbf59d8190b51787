"""A folder for each kind of question, with its experiment, its file format and its output."""

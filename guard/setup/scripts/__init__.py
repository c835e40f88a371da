"""Hook scripts: reading what they would do, and writing guard's lines into them."""

"""Any mixed-integer programme, from an MPS or LP file."""

"""The screens of project scheduling."""

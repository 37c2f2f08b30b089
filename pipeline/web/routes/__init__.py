"""What the app can be asked. Each module has the questions of some pages, and the types of their answers."""

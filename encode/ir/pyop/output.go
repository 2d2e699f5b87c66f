package pyop

// Write prints a str. See term.Write.
var Write = helper("_write").Of(1)

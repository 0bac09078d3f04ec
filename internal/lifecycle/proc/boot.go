package proc

// BootID differs after each start of the machine.
func BootID() string { return bootID() }

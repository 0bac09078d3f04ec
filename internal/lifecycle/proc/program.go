package proc

import "golang.org/x/sys/unix"

// CheckProgram says why a program could not be started in a folder, if that can be told beforehand.
func CheckProgram(name, dir string, env []string) error {
	path, err := lookPath(name, dir, env)
	if err != nil {
		return err
	}
	return unix.Access(locate(dir, path), unix.X_OK)
}

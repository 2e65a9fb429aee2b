package subprocess

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// carryPastSudo asks sudo to keep the variables, which it would drop. The sudo
// of a script is reached by a stand-in at the front of PATH.
func carryPastSudo(cmd *exec.Cmd, variables []string, dir string) error {
	flag := preserveFlag(variables)
	if filepath.Base(cmd.Path) == "sudo" {
		cmd.Args = slices.Insert(cmd.Args, 1, flag)
		return nil
	}
	sudo, err := exec.LookPath("sudo")
	if err != nil {
		return nil
	}
	cmd.Env = append(cmd.Env, "PATH="+dir+":"+os.Getenv("PATH"))
	script := fmt.Appendf(nil, "#!/bin/sh\nexec '%s' %s \"$@\"\n", strings.ReplaceAll(sudo, "'", `'\''`), flag)
	return os.WriteFile(filepath.Join(dir, "sudo"), script, 0o755)
}

func preserveFlag(variables []string) string {
	var names []string
	for _, variable := range variables {
		name, _, _ := strings.Cut(variable, "=")
		names = append(names, name)
	}
	return "--preserve-env=" + strings.Join(names, ",")
}

package disktree

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"testing"

	"aptriever/ports"
)

// holderVariable turns the test program into a writer of that folder, which waits for the end of its input.
const holderVariable = "DISKTREE_TEST_HOLD"

func hold(dir string) {
	f, err := Open(dir, Writing, "tree")
	fmt.Println(err)
	_, _ = io.Copy(io.Discard, os.Stdin)
	if err == nil {
		_ = f.Close()
	}
	os.Exit(0)
}

func TestWriterExcludesItsLineUntilItDies(t *testing.T) {
	top := t.TempDir()
	holder := exec.Command(os.Args[0])
	holder.Env = append(os.Environ(), holderVariable+"="+top+"/parent/held")
	input, inErr := holder.StdinPipe()
	output, outErr := holder.StdoutPipe()
	must(t, errors.Join(inErr, outErr, holder.Start()))
	defer input.Close()
	if line, _ := bufio.NewReader(output).ReadString('\n'); line != "<nil>\n" {
		t.Fatalf("the holder says %q", line)
	}
	plant(t, top, files{"alias": "-> parent/held"})

	before := everything(t, top)
	excluded := []string{"/parent/held", "/parent", "", "/parent/held/new/child", "/alias", "/alias/child"}
	for _, dir := range excluded {
		if _, err := Open(top+dir, Writing, "tree"); !errors.Is(err, ports.ErrLocked) {
			t.Errorf("opening %q gave %v", dir, err)
		}
	}
	same(t, "after the refusals", everything(t, top), before)
	must(t, open(t, top+"/parent/sibling", Writing).Close())
	open(t, top+"/parent/held", Reading)
	open(t, top+"/parent/held", Visiting)

	must(t, holder.Process.Kill())
	_ = holder.Wait()
	for _, dir := range excluded {
		must(t, open(t, top+dir, Writing).Close())
	}
}

// Package manual writes the manual page and the shells' completion scripts from the command line's definitions.
package manual

import (
	"embed"
	"io"
	"slices"
	"strings"
	"text/template"

	"github.com/alecthomas/kong"
)

//go:embed *.tmpl
var files embed.FS

var templates = template.Must(template.New("").Funcs(template.FuncMap{
	"flags": flagsOf, "takesValue": takesValue, "join": strings.Join, "upper": strings.ToUpper,
	"roff": roff, "paragraphs": paragraphs,
	"zsh":  strings.NewReplacer(`'`, `'\''`, `[`, `\[`, `]`, `\]`, `:`, `\:`).Replace,
	"fish": strings.NewReplacer(`'`, `\'`, `\`, `\\`).Replace,
}).ParseFS(files, "*.tmpl"))

// Write writes one of the forms man, bash, zsh and fish.
func Write(out io.Writer, form string, app *kong.Application, version string) error {
	return templates.ExecuteTemplate(out, form+".tmpl", struct {
		*kong.Application
		Version string
	}{app, version})
}

func flagsOf(command *kong.Node) []*kong.Flag {
	return slices.DeleteFunc(slices.Clone(command.Flags), func(f *kong.Flag) bool { return f.Hidden })
}

func takesValue(flag *kong.Flag) bool { return !flag.IsBool() }

// roff keeps text from being read as requests, and its hyphens and quotes fit to be pasted.
func roff(text string) string {
	return `\&` + strings.NewReplacer(`\`, `\e`, "-", `\-`, "'", `\(aq`, "~", `\(ti`, "\n", "\n\\&").Replace(text)
}

// paragraphs sets a command's help, in which examples are indented.
func paragraphs(help string) string {
	var text []string
	for paragraph := range strings.SplitSeq(help, "\n\n") {
		if strings.HasPrefix(paragraph, " ") {
			text = append(text, ".PP\n.EX\n"+roff(paragraph)+"\n.EE")
		} else {
			text = append(text, ".PP\n"+roff(paragraph))
		}
	}
	return strings.Join(text, "\n")
}

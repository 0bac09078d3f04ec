// Package manpage writes a program's man page from its verbs and flags, so that
// the page cannot drift from the program. Only a build with the tag manpage
// links it.
package manpage

import (
	_ "embed"
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/urfave/cli/v2"
)

// ending holds the sections that all programs share.
//
//go:embed ending.roff
var ending string

// Main prints the page for the version and date on the command line, and exits.
func Main(app *cli.App) {
	if len(os.Args) != 3 {
		log.Fatalf("usage: go run -tags manpage ./cmd/%s VERSION DATE", app.Name)
	}
	if _, err := fmt.Print(Render(app, os.Args[1], os.Args[2])); err != nil {
		log.Fatal(err)
	}
	os.Exit(0)
}

// Render returns the page in roff.
func Render(app *cli.App, version, date string) string {
	var page strings.Builder
	fmt.Fprintf(&page, ".TH %s 1 %q \"taskd %s\"\n.nh\n.ad l\n", strings.ToUpper(app.Name), date, version)
	fmt.Fprintf(&page, ".SH NAME\n%s \\- %s\n", app.Name, escape(app.Usage))
	fmt.Fprintf(&page, ".SH SYNOPSIS\n.B %s\n.I verb\n[options] [arguments]\n", app.Name)
	if app.Description != "" {
		page.WriteString(".SH DESCRIPTION\n")
		writeText(&page, app.Description)
	}
	page.WriteString(".SH VERBS\n")
	writeVerbs(&page, app.Name, app.VisibleCommands())
	var others string
	for _, name := range []string{"taskctl", "taskd", "taskd-hub"} {
		if name != app.Name {
			others += ".BR " + escape(name) + " (1),\n"
		}
	}
	return page.String() + strings.Replace(ending, "OTHERS\n", others, 1)
}

func writeVerbs(page *strings.Builder, parent string, verbs []*cli.Command) {
	for _, verb := range verbs {
		name := parent + " " + verb.Name
		fmt.Fprintf(page, ".SS %s\n%s\n", escape(strings.TrimSpace(name+" "+verb.ArgsUsage)), escape(verb.Usage))
		writeText(page, verb.UsageText)
		writeText(page, verb.Description)
		for _, flag := range verb.VisibleFlags() {
			names, usage, _ := strings.Cut(flag.String(), "\t")
			names, _, _ = strings.Cut(names, " [ ") // a repeatable flag is named twice
			fmt.Fprintf(page, ".TP\n\\fB%s\\fR\n%s\n", escape(names), escape(usage))
		}
		writeVerbs(page, name, verb.VisibleCommands())
	}
}

// writeText lets prose fill the page's width, and keeps indented lines as they are.
func writeText(page *strings.Builder, text string) {
	if text == "" {
		return
	}
	page.WriteString(".PP\n")
	for line := range strings.SplitSeq(escape(text), "\n") {
		if strings.HasPrefix(line, " ") {
			line = ".nf\n" + line + "\n.fi"
		}
		page.WriteString(line + "\n")
	}
}

// escape keeps text from being read as requests, and keeps the hyphens and
// quotes of examples fit to paste into a shell.
func escape(text string) string {
	var out strings.Builder
	for _, r := range text {
		switch {
		case r == '-':
			out.WriteString(`\-`)
		case r == '.':
			out.WriteString(`\&.`)
		case r > '~' || strings.ContainsRune("\\'\"`^~", r):
			out.WriteString(glyph(r))
		default:
			out.WriteRune(r)
		}
	}
	return out.String()
}

func glyph(r rune) string {
	names := map[rune]string{'\\': "rs", '\'': "aq", '"': "dq", '`': "ga", '^': "ha", '~': "ti"}
	if name, ok := names[r]; ok {
		return `\(` + name
	}
	return fmt.Sprintf(`\[u%04X]`, r)
}

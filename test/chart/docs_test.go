package chart

import (
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"

	"gleaner.dev/gleaner/internal/testenv"
)

var (
	// pageInCode leaves out the paths of URLs, which name other projects' pages.
	pageInCode  = regexp.MustCompile(`(?:^|[^\w/.-])(?:\.\./)*(docs/[\w/-]+\.(?:md|png)(?:#[\w-]+)?)`)
	notInAnchor = regexp.MustCompile(`[^\pL\pN_ -]`)
	sourceFile  = regexp.MustCompile(`(^Makefile|\.(go|sh|ya?ml|json|tpl|txt|js|html))$`)
)

// manual has the headings of a tree's Markdown files, and what its files point at.
type manual struct {
	tree    fs.FS
	anchors map[string][]string
	links   []docLink
}

// docLink's target is a path from the root of the tree.
type docLink struct{ from, target, anchor string }

func readManual(t *testing.T, tree fs.FS) *manual {
	t.Helper()
	m := &manual{tree: tree, anchors: map[string][]string{}}
	require.NoError(t, fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && slices.Contains([]string{".git", ".lab", ".tools", "bin", "dist"}, name):
			return fs.SkipDir
		case path.Ext(name) == ".md":
			return m.readPage(name)
		case entry.Type().IsRegular() && sourceFile.MatchString(name):
			return m.readCode(name)
		}
		return nil
	}))
	return m
}

func (m *manual) readCode(name string) error {
	source, err := fs.ReadFile(m.tree, name)
	for line := range strings.Lines(string(source)) {
		if !strings.Contains(line, "docs/") {
			continue // The expression alone takes seconds under the race detector.
		}
		for _, match := range pageInCode.FindAllStringSubmatch(line, -1) {
			target, anchor, _ := strings.Cut(match[1], "#")
			m.links = append(m.links, docLink{name, target, anchor})
		}
	}
	return err
}

func (m *manual) readPage(name string) error {
	source, err := fs.ReadFile(m.tree, name)
	if err != nil {
		return err
	}
	page := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(source))
	return ast.Walk(page, func(node ast.Node, entering bool) (_ ast.WalkStatus, err error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch node := node.(type) {
		case *ast.Heading:
			m.addHeading(name, string(node.Lines().Value(source)))
		case *ast.Link:
			err = m.addLink(name, node.Destination)
		case *ast.Image:
			err = m.addLink(name, node.Destination)
		}
		return ast.WalkContinue, err
	})
}

// addHeading names the anchor as GitHub does, which goldmark's own IDs do not for an underscore.
func (m *manual) addHeading(page, title string) {
	base := strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(title), ""), " ", "-")
	anchor := base
	for n := 1; slices.Contains(m.anchors[page], anchor); n++ {
		anchor = fmt.Sprintf("%s-%d", base, n)
	}
	m.anchors[page] = append(m.anchors[page], anchor)
}

func (m *manual) addLink(page string, destination []byte) error {
	address, err := url.Parse(string(destination))
	if err != nil || address.IsAbs() {
		return err
	}
	target := page
	if address.Path != "" {
		target = path.Join(path.Dir(page), address.Path)
	}
	m.links = append(m.links, docLink{page, target, address.Fragment})
	return nil
}

func (m *manual) broken() (faults []string) {
	for _, link := range m.links {
		if _, err := fs.Stat(m.tree, link.target); err != nil {
			faults = append(faults, fmt.Sprintf("%s: there is no %s", link.from, link.target))
		} else if link.anchor != "" && !slices.Contains(m.anchors[link.target], link.anchor) {
			faults = append(faults, fmt.Sprintf("%s: %s has no #%s", link.from, link.target, link.anchor))
		}
	}
	return faults
}

func TestDocLinksLeadSomewhere(t *testing.T) {
	m := readManual(t, os.DirFS(testenv.Path(t, ".")))
	require.NotEmpty(t, m.links)
	for _, fault := range m.broken() {
		t.Error(fault)
	}
}

func TestDocLinksThatAreBrokenAreFound(t *testing.T) {
	const folder = "docs" // Spelt apart, or the test above would follow the paths in this one.
	m := readManual(t, fstest.MapFS{
		folder + "/a.md": {Data: []byte("# `a_b`, c\n## D\n## D\n[ok](#a_b-c) [ok](a.md#d-1) [ok](../main.go) `[code](none.md)`\n" +
			"[ok](https://example.com/none.md)\n\n| E |\n|---|\n| [bad](#d-2) ![bad](b.png) |\n")},
		"main.go": {Data: []byte("// " + folder + "/a.md#d, " + folder + "/c.md and https://example.com/" + folder + "/d.md\n")},
	})
	assert.Equal(t, []string{
		folder + "/a.md: " + folder + "/a.md has no #d-2",
		folder + "/a.md: there is no " + folder + "/b.png",
		"main.go: there is no " + folder + "/c.md",
	}, m.broken())
}

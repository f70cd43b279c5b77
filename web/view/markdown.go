package view

import (
	"regexp"
	"slices"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// markdown has no HTML parsers at all, so a tag that someone types is shown as typed.
var markdown = goldmark.New(
	goldmark.WithParser(parser.NewParser(
		parser.WithBlockParsers(without(parser.DefaultBlockParsers(), parser.NewHTMLBlockParser())...),
		parser.WithInlineParsers(without(parser.DefaultInlineParsers(), parser.NewRawHTMLParser())...),
		parser.WithParagraphTransformers(parser.DefaultParagraphTransformers()...),
		parser.WithASTTransformers(util.Prioritized(tamer{}, 0)),
	)),
	goldmark.WithExtensions(extension.Linkify, extension.Strikethrough,
		extension.NewTable(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute))),
)

func without[Parser comparable](parsers []util.PrioritizedValue, unwanted Parser) []util.PrioritizedValue {
	return slices.DeleteFunc(parsers, func(p util.PrioritizedValue) bool { return p.Value == unwanted })
}

// Markdown turns what a person wrote into HTML that is safe on the page and in a feed.
func Markdown(source string) string {
	var html strings.Builder
	_ = markdown.Convert([]byte(source), &html) // only the writer could fail
	return html.String()
}

var safeLink = regexp.MustCompile(`(?i)^(https?://|mailto:)`)

// tamer makes links of images, which would be third-party requests, makes text of links
// that lead anywhere but the web or mail, and ranks headings below the page's own.
type tamer struct{}

func (tamer) Transform(document *ast.Document, reader text.Reader, _ parser.Context) {
	var nodes []ast.Node
	_ = ast.Walk(document, func(n ast.Node, entering bool) (ast.WalkStatus, error) {
		if entering {
			nodes = append(nodes, n)
		}
		return ast.WalkContinue, nil
	})
	for _, node := range nodes {
		switch n := node.(type) {
		case *ast.Heading:
			n.Level = min(max(n.Level+1, 3), 6)
		case *ast.Image:
			relink(n, n.Destination)
		case *ast.Link:
			relink(n, n.Destination)
		case *ast.AutoLink:
			destination := n.URL(reader.Source())
			if n.AutoLinkType == ast.AutoLinkEmail {
				destination = append([]byte("mailto:"), destination...)
			}
			n.AppendChild(n, ast.NewString(n.Label(reader.Source())))
			relink(n, destination)
		}
	}
}

// relink puts a plain link in a node's place, or only its text if the destination is unsafe.
func relink(node ast.Node, destination []byte) {
	parent := node.Parent()
	if !node.HasChildren() {
		node.AppendChild(node, ast.NewString(destination))
	}
	if _, nested := parent.(*ast.Link); nested || !safeLink.Match(destination) {
		for node.HasChildren() {
			parent.InsertBefore(parent, node, node.FirstChild())
		}
		parent.RemoveChild(parent, node)
		return
	}
	link := ast.NewLink()
	link.Destination = destination
	link.SetAttributeString("rel", []byte("nofollow noreferrer"))
	for node.HasChildren() {
		link.AppendChild(link, node.FirstChild())
	}
	parent.ReplaceChild(parent, node, link)
}

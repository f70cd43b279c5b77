package view

import "ajar/internal/markdown"

// Markdown turns what a person wrote into HTML that is safe on the page and in a feed.
func Markdown(source string) string { return markdown.HTML(source) }

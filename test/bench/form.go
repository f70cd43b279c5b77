package main

import (
	"bytes"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/html"
)

// submit opens a page, and sends the form whose action ends with a path as a browser would,
// but for the fields in that path's query. It times the sending and the page that follows.
func (v *visitor) submit(page, actionAndTyped string) time.Duration {
	action, query, _ := strings.Cut(actionAndTyped, "?")
	document, err := html.Parse(bytes.NewReader(v.send(http.MethodGet, page, "")))
	v.check(err)
	for node := range document.Descendants() {
		if node.Data != "form" || !strings.HasSuffix(attribute(node, "action"), action) {
			continue
		}
		fields := fieldsOf(node)
		typed, err := url.ParseQuery(query)
		v.check(err)
		maps.Copy(fields, typed)
		return timed(func() { v.post(attribute(node, "action"), fields) })
	}
	v.Fatalf("%s has no form for %s", page, action)
	return 0
}

func (v *visitor) post(action string, fields url.Values) {
	response := v.request(http.MethodPost, action, "application/x-www-form-urlencoded", fields.Encode())
	if response.Status != http.StatusSeeOther {
		_, page, _ := strings.Cut(response.Body, "<main")
		v.Fatalf("%s answered %d %.3000s", action, response.Status, page)
	}
	next, err := url.Parse(response.Header.Get("Location"))
	v.check(err)
	v.send(http.MethodGet, next.RequestURI(), "")
}

func fieldsOf(form *html.Node) url.Values {
	fields := url.Values{}
	for node := range form.Descendants() {
		name := attribute(node, "name")
		kind := attribute(node, "type")
		switch {
		case node.Data == "option" && has(node, "selected"):
			fields.Add(selectName(node), attribute(node, "value"))
		case node.Data == "textarea" && node.FirstChild != nil:
			fields.Add(name, node.FirstChild.Data)
		case node.Data == "input" && (kind != "checkbox" && kind != "radio" || has(node, "checked")):
			fields.Add(name, attribute(node, "value"))
		}
	}
	return fields
}

func selectName(option *html.Node) string {
	for node := range option.Ancestors() {
		if node.Data == "select" {
			return attribute(node, "name")
		}
	}
	return ""
}

func has(node *html.Node, key string) bool {
	return slices.ContainsFunc(node.Attr, func(a html.Attribute) bool { return a.Key == key })
}

func attribute(node *html.Node, key string) string {
	for _, a := range node.Attr {
		if a.Key == key {
			return a.Val
		}
	}
	return ""
}

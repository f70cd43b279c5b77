// Package style_test holds the code to two rules that no linter has.
package style_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestTheCodeHasOneStatementToALine(t *testing.T) {
	files := token.NewFileSet()
	count := 0
	err := filepath.WalkDir("../..", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") {
			return err
		}
		file, err := parser.ParseFile(files, path, nil, parser.ParseComments|parser.SkipObjectResolution)
		if err != nil || ast.IsGenerated(file) {
			return err
		}
		count++
		for n := range ast.Preorder(file) {
			if advice := packing(n); advice != "" {
				t.Errorf("%s: %s", files.Position(n.Pos()), advice)
			}
		}
		return nil
	})
	if err != nil || count == 0 {
		t.Errorf("read %d files: %v", count, err)
	}
}

func packing(n ast.Node) (advice string) {
	const hoist = "move the side effect out of the header"
	switch n := n.(type) {
	case *ast.IfStmt:
		if hasEffect(n.Init) {
			return hoist
		}
	case *ast.SwitchStmt:
		if hasEffect(n.Init) {
			return hoist
		}
	case *ast.AssignStmt:
		if len(n.Rhs) > 1 && !isSwap(n) {
			return "assign one value at a time"
		}
	}
	return ""
}

// hasEffect reports whether a header does more than declare variables or set err.
func hasEffect(init ast.Stmt) bool {
	assignment, ok := init.(*ast.AssignStmt)
	if !ok {
		return init != nil
	}
	isKept := func(e ast.Expr) bool { return !slices.Contains([]string{"err", "_"}, types.ExprString(e)) }
	return assignment.Tok != token.DEFINE && slices.ContainsFunc(assignment.Lhs, isKept)
}

func isSwap(n *ast.AssignStmt) bool {
	same := func(left, right int) bool { return types.ExprString(n.Lhs[left]) == types.ExprString(n.Rhs[right]) }
	return len(n.Rhs) == 2 && same(0, 1) && same(1, 0)
}

// Package release holds files that the first release wrote, and tests that this program
// still opens them whole. The files in testdata never change.
package release

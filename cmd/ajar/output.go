package main

import (
	"fmt"
	"os"
	"strings"
	"text/tabwriter"

	"golang.org/x/term"

	"ajar/fleet"
	"ajar/internal/printable"
)

// printInfo writes a line to standard error, since standard output is for results.
func printInfo(format string, args ...any) { fmt.Fprintf(os.Stderr, format+"\n", args...) }

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

// printTable writes rows in columns. Cells may hold a server's words, so they are made safe.
func printTable(rows [][]string) error {
	const maxCellBytes = 400
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		for i, cell := range row {
			row[i] = printable.Line(cell, maxCellBytes)
		}
		fmt.Fprintln(table, strings.TrimRight(strings.Join(row, "\t"), "\t"))
	}
	return table.Flush()
}

// formatTime writes an instant, or the fallback for zero.
func formatTime(at fleet.Instant, fallback string) string {
	if at == 0 {
		return fallback
	}
	return fleet.FormatTime(at.Time())
}

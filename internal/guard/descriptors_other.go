//go:build !unix

package guard

// Descriptors is how many files and sockets the process may have open.
func Descriptors() int { return maxDescriptors }

package rig

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
)

// Process is a long-running command, which can be ended and started again.
type Process struct {
	machine *Machine
	args    []string
	// output spans restarts.
	output  transcript
	command *exec.Cmd
	ended   chan struct{}
}

// Start starts a command. If the test fails, the end of its output is logged.
func (m *Machine) Start(args ...string) *Process {
	m.t.Helper()
	p := &Process{machine: m, args: args}
	p.Start()
	m.t.Cleanup(func() {
		p.Kill()
		if output := p.Output(); m.t.Failed() {
			const maxBytes = 6000
			m.t.Logf("ajar %s said:\n%s", args[0], output[max(0, len(output)-maxBytes):])
		}
	})
	return p
}

// Start starts the command again, once it has ended.
func (p *Process) Start() {
	p.machine.t.Helper()
	command := p.machine.command(context.Background(), p.args)
	ended := make(chan struct{})
	command.Stdout = &p.output
	command.Stderr = &p.output
	Check(p.machine.t, command.Start())
	p.command = command
	p.ended = ended
	go func() {
		_ = command.Wait() // Wait reports the exit code
		close(ended)
	}()
}

// PID is the id of the current run.
func (p *Process) PID() int { return p.command.Process.Pid }

// Running reports whether the process has yet to end.
func (p *Process) Running() bool {
	select {
	case <-p.ended:
		return false
	default:
		return true
	}
}

// Signal sends a signal.
func (p *Process) Signal(signal os.Signal) {
	p.machine.t.Helper()
	Check(p.machine.t, p.command.Process.Signal(signal))
}

// Kill is kill -9. It returns once the process has gone.
func (p *Process) Kill() {
	_ = p.command.Process.Kill() // it may have ended already
	<-p.ended
}

// Wait waits for the process to end, and returns its exit code.
func (p *Process) Wait() int {
	p.machine.t.Helper()
	Await(p.machine.t, "ajar "+p.args[0]+" to exit", func() bool { return !p.Running() })
	return p.command.ProcessState.ExitCode()
}

// Output is all that the command has written, over all its runs.
func (p *Process) Output() string { return p.output.String() }

// AwaitOutput waits until the command has written that text.
func (p *Process) AwaitOutput(text string) {
	p.machine.t.Helper()
	Await(p.machine.t, fmt.Sprintf("ajar %s to say %q", p.args[0], text), func() bool {
		return strings.Contains(p.Output(), text)
	})
}

type transcript struct {
	mu   sync.Mutex
	text strings.Builder
}

func (t *transcript) Write(text []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.Write(text)
}

func (t *transcript) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.String()
}

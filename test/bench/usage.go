package main

import (
	"fmt"
	"slices"
	"time"

	"github.com/prometheus/procfs"
)

// cpu is the user and system time that a process and its children, living or not, have used.
func (r *run) cpu(pid int) time.Duration {
	const tick = 10 * time.Millisecond // USER_HZ
	processes, err := procfs.AllProcs()
	r.check(err)
	var total time.Duration
	for _, process := range processes {
		if stat, err := process.Stat(); err == nil && (stat.PID == pid || stat.PPID == pid) {
			total += time.Duration(int(stat.UTime+stat.STime)+stat.CUTime+stat.CSTime) * tick
		}
	}
	return total
}

// meter returns a reading of the CPU time that a process has used from now on.
func (r *run) meter(pid int) func() time.Duration {
	before := r.cpu(pid)
	return func() time.Duration { return r.cpu(pid) - before }
}

func (r *run) process(pid int) procfs.Proc {
	process, err := procfs.NewProc(pid)
	r.check(err)
	return process
}

// memory is resident memory in MiB. It includes the pages of the binary, which are also given as mapped.
type memory struct{ now, peak, mapped float64 }

func (r *run) memory(pid int) memory {
	status, err := r.process(pid).NewStatus()
	r.check(err)
	return memory{
		now:    float64(status.VmRSS) / (1 << 20),
		peak:   float64(status.VmHWM) / (1 << 20),
		mapped: float64(status.RssFile) / (1 << 20),
	}
}

// loadAverage is printed because a busy machine spoils every figure but CPU time.
func loadAverage() float64 {
	if system, err := procfs.NewDefaultFS(); err == nil {
		if load, err := system.LoadAvg(); err == nil {
			return load.Load1
		}
	}
	return 0
}

// microsEach shares a time out among so many pieces of work.
func microsEach(total time.Duration, count int) float64 {
	return float64(total.Microseconds()) / float64(count)
}

func millis(d time.Duration) string { return fmt.Sprintf("%.1f ms", d.Seconds()*1000) }

// percentile returns the least sample that so many percent of them do not exceed.
func percentile(samples []time.Duration, percent int) time.Duration {
	return slices.Sorted(slices.Values(samples))[(len(samples)*percent+99)/100-1]
}

//go:build drill && linux

package drill_test

import (
	"syscall"
	"testing"

	"ajar/fleet"
	"ajar/test/rig"
)

func TestAnOutageOnAFullDiskOutlivesARestart(t *testing.T) {
	disk := smallDisk(t)
	m := rig.NewMachine(t, "AJAR_DATA="+disk)
	target := rig.NewTarget(t)
	receiver := rig.NewReceiver(t)
	m.Write("ajar.yaml", "fleets:\n"+rig.FleetEntry("web", target)+receiver.Alerts())
	server := m.Serve()
	server.AwaitState("web", "up")
	free := fill(t, disk)
	receiver.Await(fleet.MonitorDegraded)
	server.AwaitOutput("cannot write to disk")

	target.Die()
	target.AwaitRequests(t, 12)
	target.Revive()
	target.AwaitRequests(t, 3)
	server.Signal(syscall.SIGTERM)
	server.Wait()
	free()
	server.Restart()
	receiver.Await(fleet.FleetWasDown)
}

package fleet

// The events about scheduled backups.
const (
	BackupFailed    EventType = "backup.failed"
	BackupSucceeded EventType = "backup.succeeded"
)

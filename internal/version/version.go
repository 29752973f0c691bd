// Package version holds the version stamped in at link time.
package version

// Version is set with -ldflags "-X gleaner.dev/gleaner/internal/version.Version=...".
var Version = "dev"

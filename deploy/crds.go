// Package deploy gives programs the CRDs that ship with Gleaner.
package deploy

import "embed"

// CRDs holds crds/*.yaml and crds/prometheus/*.yaml.
//
//go:embed crds
var CRDs embed.FS

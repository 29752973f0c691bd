// Package plan carries a workload's configuration from the operator to its collectors.
//
// A plan is a set of named units, spread over bucket Secrets. An index
// Secret says how many buckets there are. The count is part of each bucket's name, so a larger
// layout is written in full beside the old one and takes effect with one write to the index.
// Every Secret is encrypted with a key that collectors mount but cannot read through the API.
package plan

import (
	"encoding/json"
	"fmt"
)

const (
	// DataKey is the key of the sealed content in the index and bucket Secrets.
	DataKey = "plan"
	// KeyFile is the key of the encryption key in its Secret, and so the name of the mounted file.
	KeyFile = "plan.key"
)

// Units are the parts of a plan, by name. What a unit holds is up to the kind of collector.
type Units map[string]json.RawMessage

// Name is the name of a plan's index Secret, from which its other names derive.
type Name string

// NameFor returns the name of a workload's plan.
func NameFor(workload string) Name { return Name(workload + "-plan") }

// Index is the name of the index Secret.
func (n Name) Index() string { return string(n) }

// KeySecret is the name of the Secret that holds the encryption key.
func (n Name) KeySecret() string { return string(n) + "-key" }

// Buckets are the names of the bucket Secrets in a layout of the given size.
func (n Name) Buckets(count int) []string {
	names := make([]string, count)
	for i := range names {
		names[i] = fmt.Sprintf("%s-%d-of-%d", n, i+1, count)
	}
	return names
}

type index struct {
	Buckets int `json:"buckets"`
}

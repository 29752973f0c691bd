// Package flagvalue reads the kinds of value that several of the operator's flags take.
package flagvalue

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation"
)

// Items returns those of a comma-separated list in order, trimmed, without empty ones.
func Items(text string) (items []string) {
	for item := range strings.SplitSeq(text, ",") {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}

// Words is Items for a list that spaces may separate too.
func Words(text string) []string { return Items(strings.ReplaceAll(text, " ", ",")) }

// Add appends the items that the list lacks, once they pass the check. That may be nil.
func Add(list *[]string, items []string, check func(string) error) error {
	for _, item := range items {
		if check != nil {
			if err := check(item); err != nil {
				return err
			}
		}
		if !slices.Contains(*list, item) {
			*list = append(*list, item)
		}
	}
	return nil
}

// Labels reads key=value,key=value.
func Labels(text string) (labels.Set, error) {
	set, err := labels.ConvertSelectorToLabelsMap(text)
	if err != nil {
		return nil, fmt.Errorf("write key=value,key=value: %w", err)
	}
	return set, nil
}

// CheckNamespace refuses what cannot be a namespace's name.
func CheckNamespace(name string) error {
	if len(validation.IsDNS1123Label(name)) > 0 {
		return fmt.Errorf("%q is not a namespace's name", name)
	}
	return nil
}

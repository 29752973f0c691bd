package explain

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"

	"gleaner.dev/gleaner/internal/hierarchy"
	"gleaner.dev/gleaner/internal/kubemeta"
)

// shortfall is the requirements of a selector that some labels do not meet.
type shortfall struct {
	unmet []labels.Requirement
	met   int
	has   labels.Set
}

func compare(wants labels.Selector, has labels.Set) shortfall {
	s := shortfall{has: has}
	requirements, _ := wants.Requirements()
	for _, requirement := range requirements {
		if requirement.Matches(has) {
			s.met++
		} else {
			s.unmet = append(s.unmet, requirement)
		}
	}
	return s
}

// parsed selects nothing if the selector is invalid.
func parsed(selector *metav1.LabelSelector) labels.Selector {
	if valid, err := metav1.LabelSelectorAsSelector(selector); err == nil {
		return valid
	}
	return labels.Nothing()
}

// matcher judges labels as the collectors do.
func matcher(selector metav1.LabelSelector) func(map[string]string) bool {
	compiled, err := kubemeta.CompileSelector(selector)
	return func(has map[string]string) bool { return err == nil && compiled.Matches(kubemeta.PairsOf(has)) }
}

// distance is least for the labels that were most likely meant to match.
func (s shortfall) distance() int {
	distance := -s.met
	for _, requirement := range s.unmet {
		value, present := s.has[requirement.Key()]
		switch {
		case slices.ContainsFunc(requirement.ValuesUnsorted(), func(wanted string) bool { return alike(wanted, value) }):
			distance += 2
		case present:
			distance += 6
		default:
			distance += 7
		}
	}
	return distance
}

func alike(a, b string) bool {
	a, b = strings.ToLower(a), strings.ToLower(b)
	return a != "" && b != "" && (strings.Contains(a, b) || strings.Contains(b, a))
}

// namesake is taken off the distance between objects of one name.
const namesake = 5

func (s shortfall) distanceBetween(a, b string) int {
	if a == b {
		return s.distance() - namesake
	}
	return s.distance()
}

// describe gives "wants app=web, but X has app=cart".
func (s shortfall) describe(owner string) string {
	var wants, has []string
	for _, requirement := range s.unmet {
		wants = append(wants, requirement.String())
		if value, present := s.has[requirement.Key()]; present {
			has = append(has, requirement.Key()+"="+value)
		} else {
			has = append(has, "no label "+requirement.Key())
		}
	}
	return fmt.Sprintf("wants %s, but %s has %s", strings.Join(wants, " and "), owner, strings.Join(slices.Compact(has), " and "))
}

// command would make the labels match. Selectors hold nothing that a shell acts on.
func (s shortfall) command(on Object) string {
	words := []string{"kubectl label --overwrite", on.Argument()}
	if on.Namespace == "" {
		words[1] = "namespace/" + on.Name
	}
	for _, requirement := range s.unmet {
		switch values := requirement.Values().List(); {
		case requirement.Key() == corev1.LabelMetadataName:
			return ""
		case requirement.Operator() == selection.Exists:
			words = append(words, requirement.Key()+"=true")
		case requirement.Operator() == selection.Equals || requirement.Operator() == selection.In:
			words = append(words, requirement.Key()+"="+values[0])
		default:
			words = append(words, requirement.Key()+"-")
		}
	}
	return strings.Join(words, " ")
}

// missed is the link for an object that no parent of a kind selects.
func missed(step Step, parentKind string, object Object, miss *hierarchy.Mismatch) Link {
	parent := objectOf(parentKind, miss.By)
	link := broken(step, "no %s selects %s", parentKind, object).about(parent)
	closest := parent.String() + " comes closest: "
	switch {
	case miss.Field == "":
		return link.with(closest+"its selectors are invalid").fix("correct them: %s", parent.command())
	case miss.Wants == nil:
		return link.with(closest+miss.String()).fix("set %s in %s", miss.Field, parent)
	}
	labelled, owner := object, "the "+object.Kind
	if miss.OfNamespace {
		labelled, owner = Object{Name: object.Namespace}, "namespace "+object.Namespace
	}
	short := compare(miss.Wants, miss.Has)
	link = link.with(closest+miss.Field+" "+short.describe(owner)).fix("change %s in %s", miss.Field, parent)
	if command := short.command(labelled); command != "" {
		return link.fix("%s", command)
	}
	return link
}

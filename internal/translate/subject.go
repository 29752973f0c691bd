package translate

import (
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// subject is an object under translation.
type subject struct {
	kind string
	metav1.Object
	// part is set where only that much of the object is at stake.
	part string
}

// key names the object's unit. A monitor has one for each instance: its key, "@", the instance's.
func (s subject) key() string { return s.kind + "/" + s.GetNamespace() + "/" + s.GetName() }

func (s subject) String() string { return s.kind + " " + s.GetNamespace() + "/" + s.GetName() }

// parseMonitorUnit returns the monitor that a unit came from, if the unit is the given instance's.
func parseMonitorUnit(unit, instance string) (subject, bool) {
	key, ok := strings.CutSuffix(unit, "@"+instance)
	parts := strings.Split(key, "/")
	if !ok || len(parts) != 3 {
		return subject{}, false
	}
	return subject{kind: parts[0], Object: &metav1.ObjectMeta{Namespace: parts[1], Name: parts[2]}}, true
}

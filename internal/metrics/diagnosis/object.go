package diagnosis

import (
	"errors"
	"slices"
	"strings"

	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/discovery/targetgroup"

	"gleaner.dev/gleaner/internal/kubemeta"
	"gleaner.dev/gleaner/internal/metrics/kubesd"
)

// object is a Pod or a Service, to whose targets a diagnosis keeps.
type object struct {
	// role is the discovery that selects objects of its kind, and label holds its name in a target.
	role            kubesd.Role
	label           model.LabelName
	namespace, name string
}

// parseObject returns nil for "".
func parseObject(text string) (*object, error) {
	switch parts := strings.Split(text, "/"); {
	case text == "":
		return nil, nil
	case len(parts) == 3 && parts[0] == "Pod":
		return &object{kubesd.RolePod, kubemeta.Prefix + "pod_name", parts[1], parts[2]}, nil
	case len(parts) == 3 && parts[0] == "Service":
		return &object{kubesd.RoleEndpoints, kubemeta.Prefix + "service_name", parts[1], parts[2]}, nil
	}
	return nil, errors.New("object must be Pod/NAMESPACE/NAME or Service/NAMESPACE/NAME")
}

// narrow leaves out all that concerns only other objects. A pod's Services stay selected.
func (o *object) narrow(found kubesd.Findings) kubesd.Findings {
	found.Problems = slices.DeleteFunc(found.Problems, func(p kubesd.Problem) bool { return p.Namespace != "" && p.Namespace != o.namespace })
	found.Selected = slices.DeleteFunc(found.Selected, func(selected string) bool {
		namespace, name, _ := strings.Cut(selected, "/")
		return namespace != o.namespace || found.Role == o.role && name != o.name
	})
	var groups []*targetgroup.Group
	for _, group := range found.Groups {
		own := &targetgroup.Group{Source: group.Source, Labels: group.Labels}
		for _, target := range group.Targets {
			if string(group.Labels[kubemeta.Prefix+"namespace"]) == o.namespace && (string(target[o.label]) == o.name || string(group.Labels[o.label]) == o.name) {
				own.Targets = append(own.Targets, target)
			}
		}
		if hasTargets(own) {
			groups = append(groups, own)
		}
	}
	found.Groups = groups
	return found
}

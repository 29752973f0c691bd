//go:build e2e

package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/stretchr/testify/require"
	authenticationv1 "k8s.io/api/authentication/v1"
)

// write is a request to change an object, as the API server's audit log has it.
type write struct {
	Verb      string
	User      authenticationv1.UserInfo
	ObjectRef struct{ Resource, Namespace, Name string }
}

func (w write) String() string {
	return fmt.Sprintf("%s %s %s/%s", w.Verb, w.ObjectRef.Resource, w.ObjectRef.Namespace, w.ObjectRef.Name)
}

// pod is the one whose token the request carried.
func (w write) pod() string {
	return strings.Join(w.User.Extra["authentication.kubernetes.io/pod-name"], "")
}

// writesIn lists what operators have tried to write in the namespaces, oldest first. It leaves out
// the lease, and access reviews, which store nothing.
func writesIn(t require.TestingT, namespaces ...string) []write {
	audit, err := os.ReadFile(os.Getenv("GLEANER_LAB") + "/log/audit.log")
	require.NoError(t, err)
	var writes []write
	for line := range bytes.Lines(audit[:bytes.LastIndexByte(audit, '\n')+1]) {
		var w write
		require.NoError(t, json.Unmarshal(line, &w))
		if w.User.Username == "system:serviceaccount:gleaner:gleaner-operator" && slices.Contains(namespaces, w.ObjectRef.Namespace) &&
			w.ObjectRef.Resource != "leases" && !strings.HasSuffix(w.ObjectRef.Resource, "accessreviews") {
			writes = append(writes, w)
		}
	}
	return writes
}

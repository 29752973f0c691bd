package remotecluster

import (
	"errors"
	"fmt"
	"net"
	"regexp"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"gleaner.dev/gleaner/internal/dial"
	"gleaner.dev/gleaner/internal/kube"
)

// Reasons that more than one place gives or reads.
const (
	reasonKubeconfigMissing = "KubeconfigMissing"
	reasonUnreachable       = "Unreachable"
	reasonUnauthorized      = "Unauthorized"
	reasonForbidden         = "Forbidden"
	reasonNamespaceMissing  = "NamespaceMissing"
	reasonNameTaken         = "NameTaken"
)

// fault is a failure that is fit for a condition.
type fault struct{ reason, message string }

func faultf(reason, format string, args ...any) *fault {
	return &fault{reason: reason, message: fmt.Sprintf(format, args...)}
}

func (f *fault) Error() string { return f.message }

// reasonOf is that of the first fault in err.
func reasonOf(err error) string {
	if f, ok := errors.AsType[*fault](err); ok {
		return f.reason
	}
	return "Failed"
}

// endsRequests reports whether further requests with the same client would fail too, each as slowly.
func endsRequests(err error) bool {
	return reasonOf(err) == reasonUnreachable || reasonOf(err) == reasonUnauthorized
}

// mayPass reports whether a failure could end without anyone's help.
func mayPass(err error) bool {
	return err != nil && !slices.Contains([]string{reasonForbidden, reasonNamespaceMissing, reasonNameTaken}, reasonOf(err))
}

// conditionOf returns holds, or its opposite if err is set.
func conditionOf(err error, holds metav1.Condition) metav1.Condition {
	if err == nil {
		return holds
	}
	return kube.False(holds.Type, reasonOf(err), steady(err.Error()))
}

// causeOf words the failure of a request that got no answer.
func causeOf(err error, timeout time.Duration) string {
	if late, ok := errors.AsType[net.Error](err); ok && late.Timeout() {
		return "no answer within " + timeout.String()
	}
	return dial.RedactText(dial.Cause(err).Error())
}

// fleeting matches the ports, addresses and times that differ between two tries.
var fleeting = regexp.MustCompile(`(?:dial|read|write) (?:tcp|udp)[46]? \S+: |current time \S+ `)

// steady lets a lasting failure keep its text, so that it is written and logged once.
func steady(text string) string { return fleeting.ReplaceAllString(text, "") }

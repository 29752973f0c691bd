package gatewayplan

// FailureHeader holds a Link in each answer that is not the service's own. The body is then a Failure.
const FailureHeader = "Gleaner-Failed-Link"

// Link is the part of the path at which a request failed.
type Link string

// The links, from the caller to the service.
const (
	// LinkCaller means that the token, or the form or size of the request, is wrong.
	LinkCaller Link = "caller"
	// LinkRoute means that this replica does not know the cluster or service, or not yet.
	LinkRoute Link = "route"
	// LinkPolicy means that the call is not on the allow-list.
	LinkPolicy Link = "policy"
	// LinkGateway means that the cluster has too many requests in flight.
	LinkGateway Link = "gateway"
	// LinkAPIServer means that the remote API server could not be reached or verified.
	LinkAPIServer Link = "api-server"
	// LinkAccess means that the remote API server refused the gateway's token, or its Role lacks the call.
	LinkAccess Link = "access"
	// LinkService means that the Service is absent, has no ready endpoint or did not answer.
	LinkService Link = "service"
)

// Failure has the shape of an error of Prometheus's API, so that its clients show the message.
type Failure struct {
	// Status is "error".
	Status    string `json:"status"`
	ErrorType Link   `json:"errorType"`
	Error     string `json:"error"`
}

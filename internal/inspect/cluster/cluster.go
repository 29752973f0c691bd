// Package cluster reads objects with the user's own permissions, and says what those keep from view.
//
// It asks the API server for no discovery, and keeps nothing.
package cluster

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/json"
)

// The forms in which objects come without their specs and data.
const (
	asMetadata     = "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1"
	asTable        = "application/json;as=Table;g=meta.k8s.io;v=v1"
	asMetadataList = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1"
)

// Client is safe for concurrent use. All its requests share one connection.
type Client struct {
	rest   *rest.RESTClient
	config *rest.Config
}

// New makes no request.
func New(config *rest.Config) (*Client, error) {
	scheme := runtime.NewScheme() // Only a Status is ever decoded with it.
	metav1.AddToGroupVersion(scheme, metav1.Unversioned)
	given := config
	config = rest.CopyConfig(config)
	config.NegotiatedSerializer = serializer.NewCodecFactory(scheme).WithoutConversion()
	config.WarningHandler = rest.NoWarnings{}
	client, err := rest.UnversionedRESTClientFor(config)
	return &Client{rest: client, config: given}, err
}

// Config is the one that the client was made from.
func (c *Client) Config() *rest.Config { return c.config }

// REST is for other requests on the same connection. They take an AbsPath.
func (c *Client) REST() *rest.RESTClient { return c.rest }

// Gap is something that could not be read, for a reason that leaves the rest readable. It is an error.
type Gap struct {
	// NoCRD is set if the cluster lacks the kind. Otherwise the user lacks the permission.
	NoCRD bool   `json:"noCRD,omitempty"`
	Verb  string `json:"verb"`
	// Resource has its group, as in servicemonitors.monitoring.coreos.com.
	Resource string `json:"resource"`
	// Namespace is empty for all.
	Namespace string `json:"namespace,omitempty"`
}

// Permission is what to grant, as in "list pods in namespace shop".
func (g Gap) Permission() string {
	if g.Namespace == "" {
		return g.Verb + " " + g.Resource + " cluster-wide"
	}
	return g.Verb + " " + g.Resource + " in namespace " + g.Namespace
}

func (g Gap) Error() string {
	if g.NoCRD {
		return "the cluster has no CRD " + g.Resource
	}
	return "you may not " + g.Permission()
}

// AsGap reports whether the error is a Gap.
func AsGap(err error) (Gap, bool) { return errors.AsType[Gap](err) }

// Query narrows a list. The zero value is all objects in all namespaces.
type Query struct {
	Namespace string
	// Labels and Fields are selectors.
	Labels, Fields string
	// Limit is the most objects to return. Zero is all.
	Limit int
}

// Metadata is an object without its spec, data or status. Get and List fetch no more than that for it.
type Metadata = metav1.PartialObjectMetadata

// Get returns a Gap, or an error for which apierrors.IsNotFound holds if the object is absent.
func Get[T any](ctx context.Context, c *Client, kind Kind, namespace, name string) (*T, error) {
	request, err := c.object(kind, namespace, name)
	if err != nil {
		return nil, err
	}
	object := new(T)
	if _, partial := any(object).(*Metadata); partial {
		request.SetHeader("Accept", asMetadata)
	}
	if err := fetch(ctx, request, object); err != nil {
		return nil, classify(err, "get", kind, namespace)
	}
	return object, nil
}

func (c *Client) object(kind Kind, namespace, name string) (*rest.Request, error) {
	if name == "" || len(rest.IsValidPathSegmentName(namespace))+len(rest.IsValidPathSegmentName(name)) > 0 {
		return nil, fmt.Errorf("no %s can have the name %q in namespace %q", kind.Name, name, namespace)
	}
	return c.rest.Get().AbsPath(append(kind.path(namespace), name)...), nil
}

// List returns a Gap if the kind is absent or forbidden.
func List[T any](ctx context.Context, c *Client, kind Kind, query Query) ([]T, error) {
	if faults := rest.IsValidPathSegmentName(query.Namespace); len(faults) > 0 {
		return nil, fmt.Errorf("namespace %q: %s", query.Namespace, strings.Join(faults, "; "))
	}
	var list struct {
		Items []T `json:"items"`
	}
	request := c.rest.Get().AbsPath(kind.path(query.Namespace)...)
	if _, partial := any(new(T)).(*Metadata); partial {
		request.SetHeader("Accept", asMetadataList)
	}
	if query.Labels != "" {
		request.Param("labelSelector", query.Labels)
	}
	if query.Fields != "" {
		request.Param("fieldSelector", query.Fields)
	}
	if query.Limit > 0 {
		request.Param("limit", strconv.Itoa(query.Limit))
	} else {
		request.Param("resourceVersion", "0") // From the API server's cache, which spares etcd.
	}
	if err := fetch(ctx, request, &list); err != nil {
		return nil, classify(err, "list", kind, query.Namespace)
	}
	return list.Items, nil
}

func fetch(ctx context.Context, request *rest.Request, into any) error {
	result := request.Do(ctx)
	if err := result.Error(); err != nil {
		return err
	}
	body, _ := result.Raw()
	return json.UnmarshalCaseSensitivePreserveInts(body, into)
}

func classify(err error, verb string, kind Kind, namespace string) error {
	gap := Gap{Verb: verb, Resource: kind.Resource.GroupResource().String(), Namespace: namespace}
	status, _ := errors.AsType[*apierrors.StatusError](err)
	switch {
	case apierrors.IsForbidden(err):
		return gap
	case apierrors.IsNotFound(err) && (status.ErrStatus.Details == nil || status.ErrStatus.Details.Name == ""):
		gap.NoCRD = true // The answer for an absent object names it.
		return gap
	default:
		return err
	}
}

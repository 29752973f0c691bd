package events

import (
	"context"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"gleaner.dev/gleaner/internal/plan/logsplan"
)

// api reads Events. The typed client would load every API group's types into the collector's memory.
type api struct {
	client     *rest.RESTClient
	parameters runtime.ParameterCodec
	namespace  string
}

func newAPI(own *rest.Config, settings logsplan.Events) (api, error) {
	var config *rest.Config
	if path := settings.KubeconfigPath; path != "" {
		var err error
		// The library's message may quote the file.
		if config, err = clientcmd.BuildConfigFromFlags("", path); err != nil {
			return api{}, fmt.Errorf("kubeconfig_path: %s is not a usable kubeconfig file", path)
		}
	} else if own == nil {
		return api{}, errors.New("there is no API server to ask")
	} else {
		config = rest.CopyConfig(own)
	}
	scheme := runtime.NewScheme()
	scheme.AddKnownTypes(corev1.SchemeGroupVersion, &corev1.Event{}, &corev1.EventList{})
	metav1.AddToGroupVersion(scheme, corev1.SchemeGroupVersion)
	config.APIPath, config.GroupVersion = "/api", &corev1.SchemeGroupVersion
	config.ContentType, config.NegotiatedSerializer = runtime.ContentTypeProtobuf, serializer.NewCodecFactory(scheme).WithoutConversion()
	config.Timeout = 0
	client, err := rest.RESTClientFor(config)
	return api{client, runtime.NewParameterCodec(scheme), settings.Namespace}, err
}

func (a api) request(options metav1.ListOptions) *rest.Request {
	return a.client.Get().NamespaceIfScoped(a.namespace, a.namespace != "").Resource("events").VersionedParams(&options, a.parameters)
}

func (a api) list(ctx context.Context, limit int64, from string) (*corev1.EventList, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	page := new(corev1.EventList)
	return page, a.request(metav1.ListOptions{Limit: limit, Continue: from}).Do(ctx).Into(page)
}

func (a api) watch(ctx context.Context, version string) (watch.Interface, error) {
	return a.request(metav1.ListOptions{
		Watch: true, ResourceVersion: version, AllowWatchBookmarks: true, TimeoutSeconds: new(int64(watchLife.Seconds())),
	}).Watch(ctx)
}

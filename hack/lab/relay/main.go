// Command relay offers a sealed cluster's web page on the host's loopback.
//
//	relay listen PORT COMMAND...   on the host: listens, prints the address, and leaves the socket to the command
//	relay pass ADDRESS             inside, as that command: passes the socket's requests on
//
// The cluster gets one listening socket, with which it can reach nothing, and the relay ends with the cluster.
package main

import (
	"errors"
	"fmt"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
)

func main() {
	err := errors.New("usage: relay listen PORT COMMAND... | relay pass ADDRESS")
	switch args := os.Args[1:]; {
	case len(args) > 2 && args[0] == "listen":
		err = listen(args[1], exec.Command(args[2], args[3:]...))
	case len(args) == 2 && args[0] == "pass":
		err = pass(args[1])
	}
	if err != nil {
		log.Fatal(err)
	}
}

func listen(port string, command *exec.Cmd) error {
	listener, err := net.Listen("tcp", net.JoinHostPort("127.0.0.1", port))
	if err != nil {
		return err
	}
	socket, err := listener.(*net.TCPListener).File()
	if err != nil {
		return err
	}
	command.ExtraFiles, command.Stderr = []*os.File{socket}, os.Stderr
	if err := command.Start(); err != nil {
		return err
	}
	_, err = fmt.Println(listener.Addr())
	return err
}

func pass(address string) error {
	listener, err := net.FileListener(os.NewFile(3, "the host's socket"))
	if err != nil {
		return err
	}
	// The Host header stays the browser's, for the page to check.
	return http.Serve(listener, httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: address}))
}

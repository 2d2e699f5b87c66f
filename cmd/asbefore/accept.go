package main

import "github.com/spf13/cobra"

func acceptCommand() *cobra.Command {
	return &cobra.Command{Use: "accept", Hidden: true}
}

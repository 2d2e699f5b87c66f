package main

import "github.com/spf13/cobra"

func proposeCommand() *cobra.Command {
	return &cobra.Command{Use: "propose", Hidden: true}
}

<View>
  <Style>
    .title h3 { font-size: 20px; font-weight: 600; margin: 0 }
    .title p { margin: 2px 0; font-size: 15px }
    .title .heading { font-size: 12px; font-weight: 600; letter-spacing: .06em; margin-top: 10px; opacity: .65; text-transform: uppercase }
    .title .aside { font-size: 13px; opacity: .65 }
    .verdict { background: #8881; border-left: 4px solid #576cc1; border-radius: 6px; margin: 8px 0; padding: 2px 14px }
    .rows div, .rows label { margin: 0 !important; padding: 0 !important; gap: 0 !important; min-height: 0 !important }
    .rows sup { display: none }
    .line { display: grid; font-size: 15px; font-weight: 400; gap: 6px; grid-template-columns: 26% minmax(0, 1fr) auto; line-height: 27px; white-space: nowrap; width: max(520px, 100vw - 400px) }
    .line .because { font-size: 13px; margin-left: 14px; opacity: .65 }
    .line .left { display: flex; justify-content: flex-end; opacity: .75; overflow: hidden }
    .line .rest { overflow: hidden; text-overflow: ellipsis }
    .line .right { opacity: .75 }
    .line .change { font-size: 12px; font-weight: 600 }
    .title del, .title ins, .title mark, .line del, .line ins, .line mark { border-radius: 4px; color: inherit; padding: 0 3px; text-decoration: none }
    .title del, .line del { background: #e5484d33 }
    .title ins, .line ins { background: #30a46c40 }
    .title mark, .line mark { background: #ffc53d55 }
    .title small, .line small { font-size: 11px; font-weight: 700; margin-left: 4px }
    .note { margin-top: 8px; max-width: 560px }
  </Style>
  <View className="title"><HyperText name="why" value="$why_html" inline="true" selectionEnabled="false" clickableLinks="true"/></View>
  <View className="verdict">
    <Choices name="verdict" toName="why" choice="single-radio" showInline="true" required="true"
             requiredMessage="Choose a verdict first: a, s or f.">
      <Choice value="Fix the ticked ones" alias="accept" hotkey="a"/>
      <Choice value="Keep all" alias="keep" hotkey="s"/>
      <Choice value="Ambiguous" alias="ambiguous" hotkey="f"/>
    </Choices>
  </View>
  <View className="rows"><Choices name="ticked" toName="why" choice="multiple" value="$options"/></View>
  <View className="note"><TextArea name="note" toName="why" placeholder="Note (optional)" rows="1" maxSubmissions="1" editable="true"/></View>
</View>
